; Valid forms, and the words that plain IR may still use as names.
declare void @g(i64)
define i64 @valid(i64 %rows, i1 %c) {
entry:
  var i64 %sum = 0
  rows: for i64 %i = 0 to %rows step 2 {
    for unsigned i64 %j = %i to 0 step -1 {
      if i1 %c { br label %rows.continue } else if i1 %c { break } else { call void @g(i64 %j) continue }
    }
    %t = add i64 %i, 1
    %sum = add i64 %sum, %t
  }
  for i64 %i = 0 to %sum step %rows { %t = add i64 %i, 1 %sum = i64 %t }
  br label %next
next:
  %x = phi i64 [%sum, %entry]
  if i1 %c { yes: } else { no: }
  %sum = phi i64 [%x, %yes], [2, %no]
  if i1 %c { ret i64 %sum } else { loop { } }
}
define i32 @names(i32 %step, i32 %var) {
  br label %if
if:
  br label %else
else:
  br label %loop
loop:
  br label %for.cond
for.cond:
  br label %var.1
var.1:
  br label %break
break:
  ret i32 %step
}
; ---
define void @exits(i1 %c) {
  if i1 %c { break }                      ; error at `break`: outside any `for` or `loop`
  rows: loop {
    if i1 %c { continue rows }            ; error at `rows`: write `br label %rows.continue`
    br label %row.break                   ; error at `%row.break`: did you mean `%rows.break`
  }
}
; ---
define i32 @counter(i32 %n, i64 %wide) {
  for i32 %i = 0 to %n {
    %i = add i32 %i, 1                    ; error at `%i`: counter of a `for`, and cannot be assigned
    %i = i32 0                            ; error at `%i`: cannot be assigned
    for i32 %i = 0 to 3 { }               ; error at `%i`: defined twice
  }
  for i32 %j = 0 to %wide step 2 { }      ; error at `%wide`: is `i64`, but this `for` takes `i32`; narrow it
  ret i32 %j                              ; error at `%j`: exists only inside its `for`
}
; ---
define void @heads(i32 %n, i1 %c) {
  for %i = 0 to %n { %x = add i32 %i, 1 } ; error at `%i`: expected a type before `%i`
  for i in 0..10 { }                      ; error at `i`: as in `for i64 %i = 0 to %n { … }`
  for i32 %i = 0, %n { }                  ; error at `,`: expected `to`
  for i32 %i = 0 to { break }             ; error at `{`: expected a value
  for float %i = 0.0 to 1.0 { }           ; error at `float`: is an integer
  for i32 %i = 0 to %n step 0 { }         ; error at `0`: a step of zero
  for i8 %i = 0 to 200 { }                ; error at `200`: negative as a signed `i8`
  for i8 %i = 200 to 0 step -1 { }        ; error at `200`: write `for unsigned`
  for i8 %i = 0 to 256 { }                ; error at `256`: does not fit in `i8`
  for unsigned i8 %i = -5 to 5 { }        ; error at `-5`: remove `unsigned`
  for unsigned i32 %i = %n to -1 step -1 { } ; error at `-1`: as a large number
  for unsigned i8 %i = 0 to 200 { }
  if %c { }                               ; error at `%c`: write `i1 %c`
  if i32 %n { }                           ; error at `i32`: tests an `i1`
  if i1 %n { }                            ; error at `%n`: test it with `icmp ne i32 %n, 0`
  if icmp eq i32 %n, 0 { }                ; error at `icmp`: on a line of its own
  if i1 %c { } elif i1 %c { }             ; error at `elif`: write `else if`
  ret void
}
; ---
define void @habits(i1 %c) {
  while i1 %c { break }                   ; error at `while`: there is no `while`
  else { }                                ; error at `else`: does not follow
  %x = if i1 %c                           ; error at `if`: has no value
  ret void
}
; ---
define void @no_braces(i1 %c) {
  loop {
    if i1 %c break                        ; error at `break`: expected `{`
  }
  ret void
}
define void @no_open(i1 %c) {
  for i32 %i = 0 to 3                     ; error: expected `{` after `3`
    if i1 %c { break }
  }
  ret void
}
define void @no_close(i1 %c) {            ; error at `{`: or an `if` or a loop in it, has no closing `}`
  if i1 %c {
    ret void
  ret void
}
; ---
define i32 @variables(i32 %n, i1 %c) {
  var %a = 0                              ; error at `%a`: expected a type
  var i32 %b                              ; error: expected `=` and a first value
  var i32 %d = add i32 %n, 1              ; error at `add`: on a line of its own
  var void %e = 0                         ; error at `void`: cannot have the type `void`
  var i32 %n = 0                          ; error at `%n`: defined twice
  var i64 %x = 0
  %x = i32 1                              ; error at `i32`: variable of type `i64`, but this value is `i32`
  %x = add i32 %a, %b                     ; error at `%x`: variable of type `i64`, but this instruction gives `i32`
  %x = 5                                  ; error at `5`: expected a type
  %y = add i32 %x, %d                     ; error at `%x`: is `i64`, but this `add` takes `i32`
  %y = add i32 1, 2                       ; error at `%y`: declare a variable with `var`
  %z = i32 1                              ; error at `i32`: declare a `var`
  if i1 %c { %q = add i32 1, }            ; error at `}`: expected a value
  ret i32 %e
}
; ---
define i32 @own_names() {
  var i32 %x = %x                         ; error at `%x`: has no value yet, since this `var` defines it
  for i32 %i = 0 to %i { }                ; error at `%i`: has no value yet, since this `for` defines it
  for i32 %j = 1 to 99 step %j { }        ; error at `%j`: has no value yet
  var i32 %y ret i32 %y                   ; error at `ret`: `var i64 %sum = 0`, found `ret`
}
; ---
define i32 @not_a_slot() {
  var i32 %x = 0
  store i32 1, ptr %x                     ; error at `%x`: `%x = i32 …` to assign to it
  %y = load i32, ptr %x                   ; error at `%x`: not an address
  ret i32 %y
}
define void @enters() {
  br label %inside
  for i32 %i = 0 to 9 { inside: }         ; error at `for`: cannot enter a `for`
  ret void
}
; ---
define i32 @arms(i1 %c) {
  if i1 %c { %x = add i32 1, 2 } else { %x = add i32 3, 4 }
  if i1 %c { var i32 %v = 1 }
  %y = add i32 %x, 1                      ; error at `%x`: declare it with `var` above the `if`
  ret i32 %v                              ; error at `%v`: move its `var` above the `if`
}
define i32 @skipped(i1 %c) {
entry:
  if i1 %c { br label %out }
  var i32 %v = 1
  br label %late
late:
  %w = add i32 1, 2
  br label %out
out:
  %x = add i32 %w, 1                      ; error at `%w`: the path `%entry` -> `%out` skips
  ret i32 %v                              ; error at `%v`: without passing its `var`
}
define i32 @ends(i1 %c) {
  if i1 %c { ret i32 1 }                  ; error at `}`: nothing follows
}
define i32 @edges(i1 %c) {
entry:
  if i1 %c { br label %if.end }           ; error at `%if.end`: the label `%if.end` is not defined
  br label %out
other:
  br label %out
out:
  %x = phi i32 [1, %other]                ; error at `phi`: no value for the edge from `%entry` to `%out`
  ret i32 %x
}
; ---
; grammar: blocks
  var #ty %x = 0
  var _ %y = #value
  var _ %z = 0                            ; error at `_`: nothing tells the type
  %x = #ty #value
  %x = #opcode #ty %x, 1
  %plain = add i32 1, 2
  rust void (&%x, %y) {}
  rust void (&%plain) {}                  ; error at `%plain`: only a variable has a slot
  %a, %x = rust (i32, _) (%plain) {}
  %b, %c = rust (i32) () {}               ; error at `(i32)`: expected 2 types
  %d = rust (i32, i32) () {}              ; error at `(`: a name for each value
  for _ %i = 0 to #n { }
  %e, %f = call {i32, i1} @g()            ; error at `%e, %f`: `extractvalue`
  if i1 true { continue }                 ; error at `continue`: splice its label
  yield %a, %b, %e
; ---
; grammar: instruction
  if i1 #c { }                            ; error at `if`: needs a fragment in braces
; ---
define void @phi_in_loops(i32 %n) {
entry:
  br label %rows
rows: loop {
    %i = phi i32 [0, %entry], [%i.next, %rows] ; error at `phi`: declare it with `var` above the `loop`
    %i.next = add i32 %i, 1
    %done = icmp eq i32 %i.next, %n
    if i1 %done { break }
  }
columns: for i32 %k = 0 to %n {
    %j = phi i32 [0, %entry], [%j.next, %columns.continue] ; error at `phi`: the edges into the body of its `for`
    %j.next = add i32 %j, 1
  }
  loop {
  head:
    %m = phi i32 [0, %head] ; error at `phi`: has no value for the edge from
  }
}
