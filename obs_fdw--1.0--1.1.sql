-- CREATE EXTENSION runs obs_fdw--1.0.sql and then this script, so an updated extension is the same
-- as a new one. The objects of 1.0 stay as they are, since users' views depend on them.
\echo Use "ALTER EXTENSION obs_fdw UPDATE" to load this file. \quit
