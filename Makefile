CARGO ?= cargo
# The Debian suites whose Slurm is tested, besides this machine's.
SUITES ?= trixie testing
# What `make test` repeats on them: the tests that lean most on a release. `make soak` repeats all.
PER_RELEASE = controller:: corrections:: differential::generated entry_points:: \
	harm::generated harm::surroundings maximum:: mig_memory:: mps::sbatch patch_release:: reach:: replay:: runnable:: \
	sync::defaults:: sync::file:: updates:: write_back::corrections write_back::each
# Cluster tests mostly wait for Slurm, so more of them than cores can run at once.
export RUST_TEST_THREADS ?= 5

.PHONY: bench bench-command bench-launch help build lint test test-host test-prefix demo demo-shell
.NOTPARALLEL:

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z%-]+:.*## / { printf "  %-16s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build the plugin and the command into target/release
	$(CARGO) build --release --workspace --locked

demo: setup-demo ## Show four corrections and a diagnosis on a throwaway Slurm cluster
	@scripts/demo.sh

demo-shell: setup-demo ## Open a shell on that cluster
	@scripts/demo.sh --shell

lint: setup-test ## Run rustfmt, clippy and shellcheck
	@# Left to itself, rustfmt misses the modules that a macro declares.
	$(CARGO) fmt --all --check -- $$(find crates -name '*.rs')
	$(CARGO) clippy --workspace --all-targets --locked -- -D warnings
	grep -rlE --exclude-dir=target --exclude-dir=.git --exclude-dir=dist --include='*.sh' --include=run \
		'^#!.*sh$$' . | xargs shellcheck

test: TESTS = $(PER_RELEASE)
test: lint test-host $(SUITES:%=test-on-%) ## Run the lints, every test, and the main ones again on each generation of Slurm

test-host: setup-test ## Run every test on this machine's Slurm only
	$(CARGO) test --workspace --locked --no-fail-fast

test-on-%: setup-test ## Run the real-cluster tests on a Debian suite's Slurm: test-on-trixie
	@root=$$(scripts/root.sh $*) && series=$$(scripts/known-series.sh "$$root") && \
		if [ -n "$$series" ]; then \
			echo "Debian $* holds Slurm $$(dpkg-query --admindir="$$root/var/lib/dpkg" -Wf '$${Version}' slurmctld)"; \
			TAILOR_TEST_SUITE=$* $(CARGO) test --workspace --locked --no-fail-fast --test cluster --test mock -- $(TESTS); \
		fi

test-prefix: setup-test ## Run the real-cluster tests on a Slurm built from source: PREFIX=/opt/slurm
	@prefix=$$(scripts/prefix.sh '$(PREFIX)') && TAILOR_TEST_PREFIX=$$prefix SLURM_INCLUDE_DIR=$$prefix/include \
		$(CARGO) test --workspace --locked --no-fail-fast --test cluster -- $(TESTS)

bench: setup-test ## Time a submission, beside Lua and no plugin (BENCH=calls, cluster, large, past, runnable or quick)
	TAILOR_TEST_SUITE=$${TAILOR_TEST_SUITE-trixie} $(CARGO) bench --workspace --locked --bench submit -- $(BENCH)

bench-command: ## Time tailor check, and the replay of a million jobs
	$(CARGO) bench --workspace --locked --bench command

bench-launch: setup-demo ## Time what the SPANK half adds to the launch of a step
	$(CARGO) bench --workspace --locked --bench step_launch

setup-%:
	@scripts/setup.sh $*

-include packaging/*.mk
include tests/mock/mock.mk
include tests/soak.mk
include fuzz/fuzz.mk
