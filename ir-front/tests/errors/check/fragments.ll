; grammar: blocks
before:
  br label %loop
loop:
  %i = phi i64 [0, %before], [%next, %loop]
  %term = rust double (%i) {}
  %wide = zext _ %i to i64
  %next = add _ %wide, 1
  %scaled = fmul #ty #x, 2.0
  %field = getelementptr %struct.theirs, ptr @theirs, #(i32 #indices),*
  %r = call _ #callee(ptr %field, #(_ #arguments),*)
  %more = icmp ult i64 %next, #len
  br i1 %more, label %loop, label %done
done:
  yield %term, %scaled
; ---
; grammar: blocks
  %n = add i32 #x, 1
  %same = mul _ %n, %n
  %w = add i64 %same, 1 ; error at `%same`: `%same` is `i32`
  %v = load _, ptr #p ; error at `_`: nothing tells the type
  %f = fadd <#n x i32> #a, #b ; error: takes floats
  call void #f(#(i64 %n, _ #rest),*) ; error at `%n`: is used as `i64`
; ---
; grammar: blocks
start:
  br label %start ; error at `%start`: the builder's own block
; ---
; grammar: blocks
first:
  rust void (%exit) {}
  %late = add i32 #x, 1
  br label %middle
middle:
  br label %exit
exit:
  %omits = phi i32 [1, %middle]
  %lists = phi i32 [0, %first], [%late, %middle]
  yield %late ; error at `%late`: the path `%first` -> `%exit` skips
; ---
; grammar: blocks
  switch i32 #tag, label %join [ #(i32 #keys, label #arms)* ]
arm:
  br label %join
join:
  %open = phi #ty
  %any = phi i32 [0, %arm], #([#values, #blocks]),*
  %short = phi i32 [0, %arm] ; error at `phi`: has no value for the edge
; ---
; grammar: function
define #ty @#name(#ty %x) {
entry: ; error: has no terminator
  %r = mul #ty %x, %x
}
