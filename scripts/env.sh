# Sourced by every build. Servo is rebuilt when one of these variables changes, so they are set in one place.

# Outside the checkout, so that a second clone reuses the first one's build.
export CARGO_TARGET_DIR="${CARGO_TARGET_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/hermes-browser/target}"

# SpiderMonkey wants Clang 19 or later; Debian and Ubuntu keep each version in its own folder.
for llvm in 19 20 21 22; do
  if [ -x "/usr/lib/llvm-$llvm/bin/clang" ]; then
    export CC="clang-$llvm" CXX="clang++-$llvm" LIBCLANG_PATH="/usr/lib/llvm-$llvm/lib"
    export PATH="/usr/lib/llvm-$llvm/bin:$PATH"
    break
  fi
done
unset llvm

# AWS-LC would spend 50 ms of every start timing the processor for entropy. Without that it asks the system.
export AWS_LC_SYS_NO_JITTER_ENTROPY=1
# Layout recurses on the style threads, and 300 nested boxes overflow their 512 KB. This is the script thread's size.
export SERVO_STYLE_THREAD_STACK_SIZE_KB=8192

if ! command -v cargo >/dev/null && [ -x "$HOME/.cargo/bin/cargo" ]; then
  export PATH="$HOME/.cargo/bin:$PATH"
fi

# Clippy as the workspace's compiler lints our crates without a second pass over Servo.
if cargo clippy --version >/dev/null 2>&1; then
  export RUSTC_WORKSPACE_WRAPPER=clippy-driver
fi
