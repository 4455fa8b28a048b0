.PHONY: record soak soak-memory soak-valgrind soak-updates soak-concurrency

SOAK = $(CARGO) run --locked --package tailor-mock --example soak
VALGRIND = ["valgrind", "--error-exitcode=1", "--leak-check=full", "--fair-sched=yes", \
	"--show-leak-kinds=definite,indirect", "--errors-for-leak-kinds=definite,indirect"]

record: setup-test ## Record the mock's requests again, from each generation of Slurm
	for suite in '' $(SUITES); do \
		TAILOR_RECORD=1 TAILOR_TEST_SUITE=$$suite \
			$(CARGO) test --workspace --locked --test mock what_real_slurm_sends || exit; \
	done

soak: soak-valgrind soak-updates soak-memory soak-concurrency ## Run the long checks of memory and concurrency

# valgrind keeps signal masks to itself, so the test that reads them in /proc is left out.
soak-valgrind: setup-soak
	$(CARGO) --config 'target."cfg(unix)".runner = $(VALGRIND)' test --workspace --locked \
		--test mock -- --skip our_threads_take_no_signal
	$(SOAK) -- valgrind

soak-updates: setup-soak
	$(SOAK) -- updates

soak-memory: setup-test
	$(SOAK) --release -- memory

soak-concurrency: setup-test
	TAILOR_TEST_SUITE=trixie $(SOAK) -- concurrency
