# Emits year, reading and date.
BEGIN { OFS = "\t" }
NF == 2 && $2 ~ /^-?[0-9]+$/ { print substr($1, 1, 4), $2 + 0, $1; next }
{ print "reporter:counter:records,malformed,1" > "/dev/stderr" }
