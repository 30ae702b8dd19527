description: Counts delayed flights by year and month, from airline on-time CSV. Set `workType` to `departure` or `arrival`.
java: src
driver: demo.DelayCount {input} {output}
