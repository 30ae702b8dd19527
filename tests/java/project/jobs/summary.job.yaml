java: ../src
driver: fixtures.Drivers.Summary
input_path: /data/in
output_path: /data/summary.txt
