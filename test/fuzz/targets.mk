# For test/fuzz/run: each target is linked with the sources that need no server.

CLANG = clang
FLAGS = -std=gnu11 -D_GNU_SOURCE -Isrc -g -O1 -Wall -Werror -MMD -MP \
	-fsanitize=address,undefined -fno-sanitize-recover=all
OBJECTS := $(patsubst %.c,build/fuzz/%.o,$(wildcard src/core/*/*.c src/core/*/*/*.c))

build/fuzz/%.o: %.c test/fuzz/targets.mk
	@mkdir -p $(@D)
	$(CLANG) $(FLAGS) -fsanitize=fuzzer-no-link -c -o $@ $<

build/fuzz/sources.a: $(OBJECTS)
	rm -f $@
	ar rcs $@ $^

build/fuzz/fuzz_%: test/fuzz/fuzz_%.c build/fuzz/sources.a
	$(CLANG) $(FLAGS) -fsanitize=fuzzer -o $@ $< build/fuzz/sources.a -licuuc -lm

-include $(wildcard $(OBJECTS:.o=.d) build/fuzz/*.d)
