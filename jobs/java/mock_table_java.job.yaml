description: Fills an HBase table with test rows, each under a random UUID.
java: hbase/pom.xml
driver: demo.MockTable
