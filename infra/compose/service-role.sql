-- Run by psql when PostgreSQL first starts. The role gets its rights from `consilium migrate --grant`.
\set role :DBNAME _service
\set password `cat "$SERVICE_PASSWORD_FILE"`
CREATE ROLE :"role" LOGIN PASSWORD :'password';
