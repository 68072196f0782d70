declare void @throws()

define void @no_personality() {
  invoke void @throws() to label %fine unwind label %pad
fine:
  ret void
pad:
  %e = landingpad { ptr, i32 } cleanup ; error at `landingpad`: to have a personality
  resume { ptr, i32 } %e
}

define void @edges() personality ptr @throws {
  invoke void @throws() to label %fine unwind label %fine ; error: must start with a `landingpad`
fine:
  br label %pad ; error at `%pad`: only the `unwind` edge
pad:
  %e = landingpad { ptr, i32 } ; error: needs `cleanup`, a `catch` or a `filter`
  resume i32 0 ; error at `i32`: the exceptions of this function are `{ ptr, i32 }`
}
