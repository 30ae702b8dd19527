job: delay_count_java
input: |
  Year,Month,Day,Weekday,Dep,PlannedDep,Arr,PlannedArr,Carrier,Flight,Tail,Time,PlannedTime,AirTime,ArrDelay,DepDelay
  2008,1,3,4,2003,1955,2211,2225,WN,335,N1,128,150,116,-14,8
  2008,1,3,4,754,735,1002,1000,WN,3231,N2,128,145,113,2,19
  2008,2,5,2,630,630,804,750,WN,448,N3,96,80,76,14,0
  2008,2,6,3,NA,930,NA,1100,WN,1746,N4,NA,90,NA,NA,NA
cases:
  - name: departures
    config: {workType: departure}
    expect: {"2008,1": 2}

  - name: arrivals, as on a command line
    args: -D workType=arrival
    expect: {"2008,1": 1, "2008,2": 1}

  - name: arrivals, from a site file
    args: -conf ../specs/data/arrival.xml
    expect: {"2008,1": 1, "2008,2": 1}

  - name: a file with another separator is refused
    config: {workType: arrival}
    input: 2008;1;3;4;2003;1955;2211;2225;WN;335;N1;128;150;116;-14;8
    expect_error: commas

  - name: a comma in quotes shifts no column
    config: {workType: departure}
    input: 2008,1,3,4,2003,1955,2211,2225,"Southwest, Inc.",335,N1,128,150,116,-14,8
    expect: {"2008,1": 1}
