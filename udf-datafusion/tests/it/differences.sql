-- Operators and CAST are DataFusion's.
SELECT sum(x) / count(x) FROM (SELECT inline(array(named_struct('k','a','x',1,'y',2.5D),named_struct('k','b','x',4,'y',1D),named_struct('k','a','x',3,'y',8D),named_struct('k','a','x',cast(NULL as int),'y',3D),named_struct('k',cast(NULL as string),'x',7,'y',cast(NULL as double)),named_struct('k','a','x',3,'y',4D)))) t
SELECT isnull(1/0)
SELECT isnull(cast('x' as int))
SELECT isnotnull(1/0)
SELECT negative(-2147483647 - 1)
SELECT percentile(x, x / 10) FROM (SELECT explode(array(2,4)) AS x) t
SELECT array(1,2) = array(1,2), struct(1) = struct(1), map(1,2) = map(1,2)
SELECT array(1,2) < array(1,3)
SELECT array(1) = array(1L)
SELECT binary('a') = 'a'
SELECT array(1) = array(1)
SELECT struct(1) = struct(1)
SELECT array(1) <=> array(1)
SELECT unhex('4162') like '2'
SELECT regexp_replace('ab','(a)(?=b)','[$1]'),regexp_replace('é','(?iu)É','x'),'ab' rlike '(?i)(A)\\1?B'
SELECT positive(-2147483647 - 1)
SELECT array(1) < array(1)
SELECT array(1,2) = array(1,2)
SELECT map(1,2) = map(1,2)
SELECT not(-0.0D)
SELECT array(1) + 2.5D
SELECT array(1) = 2.5D
SELECT array(1) < '7'
SELECT array(1) between date '2020-02-29' and date '2020-02-29'

-- Its decimal literals have other digits.
SELECT round(1.5,0), round(100BD,-1), round(5,-1), round(1.50BD,1), bround(0.5), round(1.5,1)

-- It reads no empty map() or struct(), and reads count() as count(*).
SELECT struct()
SELECT map()
SELECT size(map())
SELECT map_keys(map())
SELECT map_values(map())
SELECT explode(map())
SELECT count() FROM (SELECT explode(array(2,4,4,NULL,9,20)) AS x) t

-- It wants a name of its own for each column.
SELECT shiftleft(1Y,7), shiftleft(1S,20), shiftright(-8Y,1), shiftrightunsigned(-8Y,1), shiftrightunsigned(-8,1), shiftrightunsigned(-8S,1), shiftleft(1L,64), shiftrightunsigned(NULL,1)
SELECT if(NULL,1,2), if(cast(NULL as boolean),1,2), if(true,NULL,NULL)

-- Its timestamps reach from 1677 to 2262.
SELECT from_utc_timestamp('0001-01-01','UTC')
SELECT from_utc_timestamp('9999-12-31 23:59:59','UTC')
SELECT from_utc_timestamp('1582-10-04','UTC')

-- A bigint that is computed with a whole literal is narrowed to an int.
SELECT conv('10',10L,2)
SELECT shiftleft(1,1L)
SELECT factorial(2L)
SELECT regexp_extract('a123','([0-9])',2L)

-- Its planner refuses these too, but with an error of its own.
SELECT sum(sum(x)) FROM (SELECT inline(array(named_struct('k','a','x',1,'y',2.5D),named_struct('k','b','x',4,'y',1D),named_struct('k','a','x',3,'y',8D),named_struct('k','a','x',cast(NULL as int),'y',3D),named_struct('k',cast(NULL as string),'x',7,'y',cast(NULL as double)),named_struct('k','a','x',3,'y',4D)))) t
SELECT nosuch(1)
SELECT substr('abc')
SELECT explode(map('a',1)) AS k
SELECT explode(array(1)) + 1
SELECT explode(explode(array(array(1))))
