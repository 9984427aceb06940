echo $$ >> "$1.reached"
while [ -e "$1" ]; do sleep 0.05; done
