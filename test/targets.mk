# The targets that docs/development.md describes. Each first installs the packages that it needs.

.PHONY: demo psql test test-oracles test-packages test-sanitize test-valgrind coverage bench
.PHONY: test-cassert fuzz print-build lint format dist deb

# The tests to run, as for test/run; by default those of "make test".
TESTS =

demo:
	@test/setup server
	@test/with-cluster test/demo

psql:
	@test/setup server
	@test/with-cluster test/demo --psql

test:
	@test/setup test
	test/run $(TESTS)

test-oracles:
	@test/setup oracles
	test/run test -m oracle

test-packages:
	@test/setup test packages
	test/run test -m packaging

test-sanitize:
	@test/setup test
	test/instrumented sanitize $(TESTS)

test-cassert:
	@test/setup test cassert
	test/cassert $(TESTS)

test-valgrind:
	@test/setup test valgrind
	test/instrumented valgrind $(or $(TESTS),test/harness/test_regress.py)

coverage:
	@test/setup test coverage
	test/instrumented coverage $(TESTS)

fuzz:
	@test/setup fuzz
	test/fuzz/run $(FUZZ)

bench:
	@test/setup test
	@test/bench/run $(BENCH)

PACKAGES = build/packages

dist:
	@mkdir -p $(PACKAGES)
	git archive --prefix=$(EXTENSION)-$(RELEASE)/ -o $(PACKAGES)/$(EXTENSION)-$(RELEASE).zip HEAD

deb:
	@test/setup packages
	+packaging/deb $(RELEASE) $(PACKAGES)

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
UNIT_OBJS := $(patsubst %.c,build/unit/%.o,$(filter src/core/%,$(SOURCES)))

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
