EXTENSION = obs_fdw
RELEASE = 1.0.0
MODULE_big = obs_fdw
DATA_built = obs_fdw--1.0.sql
REGRESS = $(sort $(basename $(notdir $(wildcard sql/*.sql))))
REGRESS_OPTS = --encoding=UTF8 --no-locale
EXTRA_CLEAN = build

PG_CONFIG ?= pg_config
export PG_CONFIG

# Each server and set of flags has its own objects, so that switching never links stale ones.
BUILD := build/$(firstword $(shell { $(PG_CONFIG) --version --bindir; echo '$(RELEASE) $(CC) $(COPT)'; } | cksum))
OBJS := $(patsubst %.c,$(BUILD)/%.o,obs_fdw.c $(sort $(wildcard src/*/*.c)))

PG_CPPFLAGS = -Isrc -DOBS_RELEASE='"$(RELEASE)"'
PG_CFLAGS = -std=gnu11 -Wno-declaration-after-statement
SHLIB_LINK = -licuuc -lz -lzstd -lm

override with_llvm = no
PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)

# conda-forge's PGXS describes the compiler and the C library of the machine that built it.
ifneq ($(wildcard $(bindir)/../conda-meta),)
CC = gcc
override CFLAGS := $(filter-out -Wmissing-variable-declarations,$(CFLAGS))
override CPPFLAGS += -idirafter test/support/conda
endif

$(BUILD)/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(COMPILE.c) -MMD -MP -o $@ $<

-include $(OBJS:.o=.d)

# The library has one name whatever it was linked from, so it follows the list of objects.
$(shlib): build/objects
build/objects: FORCE
	@mkdir -p $(@D)
	@echo '$(OBJS)' | cmp -s - $@ || echo '$(OBJS)' >$@

obs_fdw--1.0.sql: $(sort $(wildcard script/*.sql))
	cat $^ >$@

.PHONY: FORCE
