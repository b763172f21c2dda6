# Each target sets up what it needs in .venv. PYTHON chooses the interpreter (3.12 to 3.14).
PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
CORE = fastw2v/_core.abi3.so
CORE_SOURCES = $(wildcard csrc/* fastw2v/_bindings/*.pxi) fastw2v/_core.pyx setup.py
C_FILES = $(wildcard csrc/* tests/native/*.c)

.PHONY: demo test lint lowest resolve sanitize neon api

demo: $(CORE)
	$(BIN)/python -m fastw2v demo

test: $(CORE) $(VENV)/dev-installed
	$(BIN)/python -m pytest -q

lint: $(VENV)/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	PATH="$(abspath $(BIN)):$$PATH" cython-lint fastw2v/_core.pyx fastw2v/_bindings/*.pxi
	$(BIN)/clang-format --dry-run --Werror $(C_FILES)

# The tests on the oldest Python and libraries that pyproject.toml allows. gensim has no build for
# Python 3.14, so this is where its tests run. Ray is the same here, so its slowest test is spared.
LOWEST = build/lowest
lowest: $(CORE) $(VENV)/dev-installed
	$(BIN)/uv venv -q --clear --python 3.12 $(LOWEST)
	$(BIN)/uv pip install -q --python $(LOWEST) --resolution lowest-direct \
		-r pyproject.toml --extra all --extra test
	PYTHONPATH="$(CURDIR)" $(LOWEST)/bin/python -m pytest -q -k "not lost_node"

# Every library must have a wheel wherever fastw2v claims to install. jieba is plain Python.
PYTHONS = 3.12 3.13 3.14
PLATFORMS = x86_64-manylinux_2_28 aarch64-manylinux_2_28 x86_64-apple-darwin \
	aarch64-apple-darwin x86_64-pc-windows-msvc
resolve: $(VENV)/dev-installed
	for python in $(PYTHONS); do for platform in $(PLATFORMS); do \
		echo "Python $$python on $$platform"; \
		$(BIN)/uv pip compile -q pyproject.toml --extra all --only-binary :all: --no-binary jieba \
			--python-version $$python --python-platform $$platform >/dev/null || exit 1; \
	done; done

api: $(CORE) $(VENV)/dev-installed
	$(BIN)/python -m docs.make_api

# The tests that reach C, on a build with AddressSanitizer and UBSan. Needs GCC on Linux.
SANITIZERS = -fsanitize=address,undefined -fno-sanitize-recover=all
SANITIZED_TESTS = corpus text training/counts training/word2vec
# These train for long, on code that the others reach too.
UNSANITIZED = odd_settings or lockstep or planted_topics or test_stability or finding_names \
	or example_prints or killed_run or refrain
sanitize: $(VENV)/dev-installed
	CFLAGS="$(SANITIZERS)" FASTW2V_OPTIMIZATION="-O1 -g1" \
		$(BIN)/python setup.py -q build -b build/sanitized --build-lib build/sanitized/lib
	nm -D build/sanitized/lib/$(CORE) | grep -q __asan_report
	cd build/sanitized/lib && PYTHONPATH="$$PWD:$(CURDIR)" PYTHONMALLOC=malloc \
		LD_PRELOAD="$$(gcc -print-file-name=libasan.so) $$(gcc -print-file-name=libstdc++.so)" \
		ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 \
		$(abspath $(BIN))/python -m pytest -q --capture=sys -k "not ($(UNSANITIZED))" \
		$(addprefix $(CURDIR)/tests/,$(SANITIZED_TESTS))

# The NEON kernel against the portable one. Needs gcc-aarch64-linux-gnu and qemu-user.
neon:
	mkdir -p build
	aarch64-linux-gnu-gcc -std=c11 -O2 -Wall -Werror -static -Icsrc -o build/compare_kernels \
		tests/native/compare_kernels.c csrc/isa_*.c csrc/dispatch.c csrc/huffman.c csrc/worker.c -lm
	qemu-aarch64 build/compare_kernels

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install -q "setuptools>=77" "Cython>=3.1"
	$(BIN)/python -m pip install -q -e .
	touch $@

$(VENV)/dev-installed: $(VENV)/installed
	$(BIN)/python -m pip install -q -e ".[dev]"
	touch $@

$(CORE): $(CORE_SOURCES) | $(VENV)/installed
	$(BIN)/python setup.py -q build_ext --inplace
	touch $@
