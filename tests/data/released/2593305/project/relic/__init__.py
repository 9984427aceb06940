import ctypes

core = ctypes.CDLL(__path__[0] + "/libcore.so")
table = ctypes.CDLL(__path__[0] + "/libtable.so")
