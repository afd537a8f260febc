//! Run by `make fuzz`.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| hermes_agent::fuzzing::check_parsers(bytes));
