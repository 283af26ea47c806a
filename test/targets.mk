# The targets that docs/development.md describes. Each first installs the packages that it needs.

.PHONY: demo psql test test-oracles test-packages test-sanitize test-valgrind coverage bench
.PHONY: print-build lint format dist deb

# The tests to run, as for test/run; by default those of "make test".
TESTS =

psql:
	@test/setup server
	@test/with-cluster psql

test:
	@test/setup test
	test/run $(TESTS)

test-oracles:
	@test/setup oracles
	test/run test -m oracle

test-sanitize: export COPT += -fsanitize=address,undefined -fno-sanitize-recover=all
test-sanitize: export ASAN_OPTIONS = detect_leaks=0:detect_stack_use_after_return=0
test-sanitize:
	@test/setup test
	OBS_SERVER_PREFIX="env LD_PRELOAD=$$(gcc -print-file-name=libasan.so)" test/run $(TESTS)

# A server that was not built for valgrind hands the kernel uninitialized padding all the time.
test-valgrind: export OBS_SERVER_PREFIX = valgrind --quiet --trace-children=yes \
	--undef-value-errors=no --error-markers=VALGRIND-ERROR,VALGRIND-END
test-valgrind:
	@test/setup test valgrind
	test/run $(or $(TESTS),test/test_regress.py)

coverage:
	@test/setup test coverage
	test/coverage $(TESTS)

print-build:
	@echo $(BUILD)

lint:
	@test/setup lint
	.ci/lint

format:
	clang-format -i $$(git ls-files --cached --others --exclude-standard '*.c' '*.h')

# Unit tests: each is a program, linked with the sources that need no server.
UNIT_FLAGS = -std=gnu11 -D_GNU_SOURCE -Isrc -g -O1 -Wall -Werror -MMD -MP \
	-fsanitize=address,undefined -fno-sanitize-recover=all
UNIT_OBJS := $(patsubst %.c,build/unit/%.o,$(shell grep -L '^.include "postgres.h"' $(SOURCES)))

build/unit/%.o: %.c test/targets.mk
	@mkdir -p $(@D)
	$(CC) $(UNIT_FLAGS) -c -o $@ $<

build/unit/sources.a: $(UNIT_OBJS) test/targets.mk
	@mkdir -p $(@D)
	rm -f $@
	ar rcs $@ $(UNIT_OBJS)

build/unit/%.test: test/unit/%.c build/unit/sources.a
	$(CC) $(UNIT_FLAGS) -o $@ $< build/unit/sources.a $(LIBRARIES)

-include $(wildcard $(UNIT_OBJS:.o=.d) build/unit/*.d)
