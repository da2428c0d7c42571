create table t (a int primary key, b bigint, c varchar(10), d numeric(10,2), e date, f char(3), g float8, h boolean);
create table u (a smallint, b bigint, x text not null default 'x' , y timestamp(3));
create view v (k) as select a, c from t order by b desc;
