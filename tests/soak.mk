# The generated tests at full size, and every cluster test on each generation of Slurm.
.PHONY: soak-harm soak-maximum soak-modules soak-runnable

soak: $(SUITES:%=test-on-%) soak-harm soak-maximum soak-modules soak-runnable

soak-harm: setup-test ## Run 1,000 generated jobs with and without a policy, over the generations of Slurm
	seed=0; for suite in '' $(SUITES); do seed=$$((seed + 1)); \
		env $${suite:+TAILOR_TEST_SUITE=$$suite} TAILOR_TEST_SEED=$$seed TAILOR_CASES=336 \
			$(CARGO) test --workspace --locked --test cluster harm::generated -- --nocapture || exit; \
	done

soak-modules: setup-test
	TAILOR_CASES=$${TAILOR_CASES:-600} $(CARGO) test --workspace --locked --test modules -- --nocapture

# 1,008 cases in all: each generation draws its own.
soak-maximum: setup-test
	for suite in '' $(SUITES); do \
		TAILOR_TEST_SUITE=$$suite TAILOR_CASES=336 $(CARGO) test --workspace --locked --test cluster \
			maximum::no_running_job -- --nocapture || exit; \
	done

soak-runnable: setup-test ## Hold `runnable` to 1,020 generated requests, over the generations of Slurm
	for suite in '' $(SUITES); do \
		env $${suite:+TAILOR_TEST_SUITE=$$suite} TAILOR_CASES=170 \
			$(CARGO) test --workspace --locked --test cluster runnable::oracle -- --nocapture || exit; \
	done
