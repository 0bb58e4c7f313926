# shellcheck shell=bash
# The files that are formatted and linted, from the root.

c_files() {
    find bindings examples include lib tests -name '*.[ch]' -o -name '*.cpp' | sort
}

shell_files() {
    find quickstart .ci/run scripts -type f ! -name '*.py'
    find tests -name '*.sh'
}
