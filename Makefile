EXTENSION = obs_fdw
RELEASE = 1.1.0
MODULE_big = obs_fdw
DATA = $(wildcard obs_fdw--*.sql)
REGRESS = $(sort $(basename $(notdir $(wildcard sql/*.sql))))
REGRESS_OPTS = --encoding=UTF8 --no-locale
EXTRA_CLEAN = build

PG_CONFIG ?= pg_config
export PG_CONFIG

# Each server and set of flags has its own objects, so that switching never links stale ones.
FLAVOUR := $(shell $(PG_CONFIG) --version --bindir 2>/dev/null) $(RELEASE) $(CC) $(COPT)
BUILD := build/$(firstword $(shell echo '$(FLAVOUR)' | cksum))
SOURCES := obs_fdw.c $(sort $(wildcard src/*/*/*.c src/*/*/*/*.c))
OBJS := $(SOURCES:%.c=$(BUILD)/%.o)

PG_CPPFLAGS = -Isrc -DOBS_RELEASE='"$(RELEASE)"'
# The server-free code uses assert(). Like Assert(), it is only for a server built with assertions.
ifeq ($(findstring enable-cassert,$(shell $(PG_CONFIG) --configure 2>/dev/null)),)
PG_CPPFLAGS += -DNDEBUG
endif
# A switch with no default must name every member of its enum, so a new one cannot be forgotten.
PG_CFLAGS = -Werror=switch
PG_CFLAGS += -std=gnu11 -ftree-vectorize -fno-semantic-interposition -Wno-declaration-after-statement
LIBRARIES = -licuuc -lz -lzstd -lm
# -Bsymbolic: calls between our own files need not go through the dynamic linker's table.
SHLIB_LINK = -Wl,-Bsymbolic $(LIBRARIES)

override with_llvm = no
PGXS := $(wildcard $(shell $(PG_CONFIG) --pgxs 2>/dev/null))
ifneq ($(PGXS),)
include $(PGXS)
else
# The targets of test/targets.mk install what they need, so they must work without PGXS.
all install installcheck:
	$(error $(PG_CONFIG) leads to no PGXS. Run "test/setup build", or set PG_CONFIG)
clean:
	rm -rf $(EXTRA_CLEAN)
endif

# conda-forge's PGXS describes the compiler and the C library of the machine that built it.
ifneq ($(wildcard $(bindir)/../conda-meta),)
CC = gcc
override CFLAGS := $(filter-out -Wmissing-variable-declarations,$(CFLAGS))
override CPPFLAGS += -idirafter test/support/conda
endif

$(BUILD)/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(COMPILE.c) -MMD -MP -o $@ $<

-include $(wildcard $(OBJS:.o=.d))

# The library has one name whatever it was linked from, so it follows the list of objects.
$(shlib): build/objects
build/objects: FORCE
	@mkdir -p $(@D)
	@echo '$(OBJS)' | cmp -s - $@ || echo '$(OBJS)' >$@

.PHONY: FORCE

include test/targets.mk
