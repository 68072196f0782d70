declare i32 @printf(ptr, ...)
declare i32 @same(i32)

define void @written_types(ptr %p) {
  call i32 (ptr, ...) @printf() ; error at `@printf`: takes at least 1 argument, but this call has 0
  call i32 (ptr, ...) @printf(i32 1) ; error at `1`: argument 1 is `i32`
  call void () %p(i32 1) ; error at `1`: takes 0 arguments
  call token %p() ; error at `token`: only an intrinsic
  call void %p() [ "deopt"(), "deopt"() ] ; error: only one `"deopt"` bundle
  call void %p() [ "kcfi"(i64 1) ] ; error at `1`: takes a literal `i32`
  ret void
}

define void @assembly(ptr %p) {
  call void asm "", "=r"() ; error: must return one value
  call void asm "", "r,r"(i32 1) ; error: name 2 inputs, but the call has 1 argument
  call i32 asm "", "r,=r"(i32 1) ; error: outputs must come first
  call void asm "", "~memory"() ; error: malformed constraint `~memory`
  call void asm "", "*m"(ptr %p) ; error at `%p`: `elementtype`
  call i32 asm "", "=&r,0,*m,~{memory}"(i32 1, ptr elementtype(i8) %p)
  ret void
}

define i32 @not_last(i32 %n) {
  %r = musttail call i32 @same(i32 %n) ; error: followed at once by a `ret`
  ret i32 %n
}

define i32 @other_parameters(i64 %n) {
  %r = musttail call i32 @same(i32 1) ; error: its type is `i32 (i32)` and the caller's is `i32 (i64)`
  ret i32 %r
}
; ---
%hidden = type opaque
declare %hidden @make()
declare void @fill(ptr sret(void))                  ; error at `sret(void)`: cannot take `void`
declare void @fast() "target-features"="avx2"       ; error: features with a sign
define void @f() {
  %made = call %hidden @make()                      ; error at `%hidden`: an `opaque` struct
  %tile = alloca x86_amx                            ; error at `x86_amx`: cannot hold
  ret void
}
; ---
define void @f(i32 %n) {
  call void @f(i64 %n)                              ; error at `%n`: write `i32`
  ret void
}
; ---
declare void @throws(i32, ptr swifterror)
declare void @plain(ptr)
define void @forwards(ptr swifterror %error) {
  call void @throws(i32 0, ptr %error)
  call void @plain(ptr %error) ; error at `%error`: passed as `swifterror`
  ret void
}
; ---
declare ptr @make(ptr)
declare ptr @llvm.objc.unsafeClaimAutoreleasedReturnValue(ptr)
define void @claims() {
  call ptr @make(ptr null) [ "other"(i32 1), "clang.arc.attachedcall"(ptr @llvm.objc.unsafeClaimAutoreleasedReturnValue) ]
  call ptr @make(ptr null) [ "other"(ptr @llvm.objc.unsafeClaimAutoreleasedReturnValue) ] ; error: has no address
  ret void
}
