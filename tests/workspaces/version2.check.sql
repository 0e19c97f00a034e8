SHOW memory_budget;
SELECT name, kind, status = 'held' AS is_held FROM tideline.objects ORDER BY 1;
SELECT * FROM s ORDER BY id;
TABLE total;
SHOW CREATE SINK changes;
CALL tideline.step('1 second');
SELECT * FROM ticks ORDER BY 1;
