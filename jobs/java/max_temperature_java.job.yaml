description: Keeps each year's largest reading, from lines such as `1950-12-04 7999`.
java: src
mapper: demo.MaxTemperature.Readings
combiner: demo.MaxTemperature.Largest
reducer: demo.MaxTemperature.Largest
