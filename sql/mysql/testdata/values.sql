USE shop
SET time_zone = '-05:00'
SELECT * FROM customers ORDER BY customerid
SELECT * FROM orders ORDER BY id
SELECT id, tiny, utiny, medium, big, ubig, CONCAT(padded), exact, CONCAT(single), CONCAT(wide), flag + 0, mask + 0, y FROM kinds ORDER BY id
SELECT d, CONCAT(dt), CONCAT(ts), t, HEX(fixed), HEX(bytes), HEX(`blob`), body, `odd ``name"`, created FROM kinds ORDER BY id
SELECT doc FROM kinds ORDER BY id
SELECT id, usual, general, unicode, swedish, exact FROM words ORDER BY id
SELECT * FROM totals ORDER BY name
SELECT * FROM best ORDER BY tier
