EXTENSION = obs_fdw
RELEASE = 1.0.0
MODULE_big = obs_fdw
OBJS = obs_fdw.o $(patsubst %.c,%.o,$(sort $(wildcard src/*/*.c)))
DATA_built = obs_fdw--1.0.sql

PG_CPPFLAGS = -I$(srcdir)/src -DOBS_RELEASE='"$(RELEASE)"' -MMD -MP
PG_CFLAGS = -std=gnu11 -Wno-declaration-after-statement
SHLIB_LINK = -licuuc -lz -lzstd -lm
EXTRA_CLEAN = $(OBJS:.o=.d)

PG_CONFIG ?= pg_config
override with_llvm = no
PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)
-include $(OBJS:.o=.d)

obs_fdw--1.0.sql: $(sort $(wildcard script/*.sql))
	cat $^ >$@
