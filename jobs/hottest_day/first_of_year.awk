# A year's lines arrive hottest first, and the earliest date first on a tie.
BEGIN { FS = "\t" }
NR == 1 || $1 != year { year = $1; print year "\t" $3 " " $2 }
