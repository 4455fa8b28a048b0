.PHONY: install uninstall dist deb rpm licences lint-packages test-packages

# `sudo make install` takes the user's build as it is: root may have no cargo, or other headers.
BUILT := $(or $(CARGO_TARGET_DIR),target)/release
BUILD_IF_OURS := $(shell [ -d '$(BUILT)' ] && [ ! -O '$(BUILT)' ] || echo build)

install: $(BUILD_IF_OURS) ## Install the plugin into Slurm's plugin folder, and the rest under PREFIX
	@packaging/install.sh

uninstall: ## Remove what install added
	@packaging/install.sh --undo

dist: ## Write a source archive that builds offline into dist/
	@packaging/dist.sh

deb: build ## Write a deb for this machine's Slurm series into dist/
	@packaging/deb/build.sh

rpm: build ## Write an rpm for this machine's Slurm series into dist/
	@packaging/rpm/build.sh

licences: ## Check that every dependency's licence goes with ours
	@packaging/licences.sh check

lint-packages: ## Run lintian and rpmlint on the packages in dist/
	@packaging/lint.sh dist/*.deb dist/*.rpm

test-packages: setup-test ## Build the archive offline with Debian 13's Rust, then try its packages
	@packaging/tests/run.sh

lint: licences
test: test-packages
