import wheelyard

namespace = wheelyard.task_collection()
