CARGO := scripts/cargo
BUILT := $(shell . scripts/env.sh && echo "$$CARGO_TARGET_DIR")/debug
PREFIX ?= $(HOME)/.local

.PHONY: run build install test eval bench fuzz dist docs format

# Opens the window.
run: build
	"$(BUILT)/hermes-browser"

# Always the whole workspace: a part of it has other features, and would compile Servo again.
build:
	@scripts/setup
	$(CARGO) build --locked --workspace

# Copies the program to $(PREFIX)/bin.
install: build
	install -d "$(PREFIX)/bin"
	install "$(BUILT)/hermes-browser" "$(PREFIX)/bin/"

test:
	@scripts/setup test
	scripts/lint
	scripts/check-platforms
	$(CARGO) test --locked --workspace

# Installs other people's applications into the cache folder on its first run.
eval: build
	@scripts/setup eval
	"$(BUILT)/hermes-eval" run eval/scenarios; scenarios=$$?; "$(BUILT)/hermes-eval" miniwob && exit $$scenarios

# Installs Chromium, the peers and the applications on its first run. PAGES names a folder of saved pages to measure on.
bench: build
	@scripts/setup eval
	@scripts/setup bench
	"$(BUILT)/hermes-eval" bench $(if $(PAGES),--pages "$$PAGES")

fuzz:
	@scripts/setup
	scripts/fuzz "$${FUZZ_SECONDS:-60}"

dist: build
	scripts/dist dist

docs: build
	"$(BUILT)/hermes-browser" reference > docs/tools.md
	UPDATE_DECLARATIONS=1 $(CARGO) test --locked --workspace --lib rpc::typescript

format:
	$(CARGO) fmt --all
	npx biome check --write
