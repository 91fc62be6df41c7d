-- Arithmetic and CAST are DataFusion's: whole numbers divide to whole numbers, and bad input fails.
SELECT sum(x) / count(x) FROM (SELECT inline(array(named_struct('k','a','x',1,'y',2.5D),named_struct('k','b','x',4,'y',1D),named_struct('k','a','x',3,'y',8D),named_struct('k','a','x',cast(NULL as int),'y',3D),named_struct('k',cast(NULL as string),'x',7,'y',cast(NULL as double)),named_struct('k','a','x',3,'y',4D)))) t
SELECT isnull(1/0)
SELECT isnull(cast('x' as int))
SELECT isnotnull(1/0)
SELECT negative(-2147483647 - 1)

-- Its double quotes hold a name.
SELECT date_format(timestamp '2021-01-03 13:04:05.678',"'at' H z Z")

-- It reads no empty map() or struct().
SELECT struct()
SELECT map()
SELECT size(map())
SELECT map_keys(map())
SELECT map_values(map())
