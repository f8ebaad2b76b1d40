//! References, inputs and checks shared by the tests and benchmarks.
