-- A hash join that spills with taskmanager.memory.managed.size: 8m.
-- On a cluster with Spillpack: bin/sql-client.sh -f spilling-join.sql

SET 'execution.runtime-mode' = 'batch';
SET 'sql-client.execution.result-mode' = 'tableau';

-- Optional: auto is the default.
SET 'spillpack.codec' = 'auto';

CREATE TEMPORARY TABLE numbers (id BIGINT) WITH (
  'connector' = 'datagen',
  'number-of-rows' = '200000',
  'rows-per-second' = '100000000',
  'fields.id.kind' = 'sequence',
  'fields.id.start' = '1',
  'fields.id.end' = '200000'
);

CREATE TEMPORARY VIEW orders AS
SELECT id AS order_id, REPEAT(CONCAT('gift note ', CAST(MOD(id, 10) AS STRING), ' '), 10) AS note
FROM numbers;

CREATE TEMPORARY VIEW payments AS
SELECT id AS order_id, MOD(id, 100) AS amount, REPEAT('paid by card ', 10) || CAST(id AS STRING) AS receipt
FROM numbers;

SELECT /*+ SHUFFLE_HASH(orders) */
  COUNT(*) AS paid_orders, SUM(amount) AS total, MAX(CHAR_LENGTH(note || receipt)) AS longest_text
FROM orders JOIN payments ON orders.order_id = payments.order_id;
