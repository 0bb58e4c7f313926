# Each script installs what it lacks, and works in the source tree's build/ folder.
TOOLS = abi bench coverage emulate format fresh-root fuzz lint sanitize wheel
.PHONY: $(TOOLS)
$(TOOLS):
	@$(top_srcdir)/scripts/$@

EXTRA_DIST += quickstart scripts .ci .clang-format .clang-tidy .luacheckrc
EXTRA_DIST += tests/bench tests/examples tests/install tests/integration
EXTRA_DIST += tests/emulated tests/sanitize tests/torch
