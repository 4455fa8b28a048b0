.PHONY: fuzz lint-fuzz

FUZZ_SECONDS ?= 600

fuzz: setup-fuzz fuzz/Cargo.lock ## Fuzz each parser and the C entry points (FUZZ_SECONDS, FUZZ_TARGETS)
	@$(CARGO) fuzz --version || { echo "This needs: cargo install cargo-fuzz --locked" >&2; exit 1; }
	fuzz/run.sh $(FUZZ_SECONDS) $(FUZZ_TARGETS)

lint: lint-fuzz

# Clippy links nothing, so a made-up path saves it from compiling libFuzzer.
lint-fuzz: setup-test fuzz/Cargo.lock
	$(CARGO) fmt --manifest-path fuzz/Cargo.toml --check
	CUSTOM_LIBFUZZER_PATH=/none/libnone.a $(CARGO) clippy --manifest-path fuzz/Cargo.toml \
		--target-dir target --all-features -- -D warnings

# The fuzzers get the very versions that the product is built with.
fuzz/Cargo.lock: Cargo.lock
	cp $< $@
