; Every kind of type, named and not.
%0 = type { i8, %1 }
%1 = type <{ i16, i64 }>
%2 = type { i8, %1 }
%list = type { i32, ptr }
%twin = type { i32, ptr }
%hidden = type opaque
%nothing = type {}
%"packed nothing" = type <{}>
%"class.std::pair<int, \22?0\22>" = type { %list, [2 x %twin] }
%word = type i64
%lanes = type <4 x float>
%early = type { %late, [0 x %late] }
%late = type { half, bfloat, float, double, x86_fp80, fp128, ppc_fp128 }
%unused = type { i3 }
%scalable = type { <vscale x 2 x i64>, <vscale x 2 x i64> }

@widths = global { i1, i7, i65, i1024, i8388608 } zeroinitializer
@numbered = global { %0, %2 } zeroinitializer
@outside = external global %hidden
@empty = global { %nothing, %"packed nothing", {}, <{}>, [0 x i8] } zeroinitializer
@pair = global %"class.std::pair<int, \22?0\22>" zeroinitializer
@aliased = global { %word, %lanes } zeroinitializer
@ordered = global %early zeroinitializer
@nested = global [2 x [3 x <4 x i1>]] zeroinitializer
@spaces = global { ptr addrspace(1), ptr addrspace(16777215), <2 x ptr addrspace(3)> } zeroinitializer
@vast = global [4294967295 x i8] zeroinitializer
@vaster = external global [4294967296 x [2 x i8]]

declare void @variadic(...)
declare %scalable @both(<vscale x 1 x ptr>, <vscale x 16 x i1>)
declare token @llvm.call.preallocated.setup(i32)
declare x86_amx @llvm.x86.tilezero.internal(i16, i16)

; The C API has no call for any of these, so their types go through a template.
define i32 @deep(%"class.std::pair<int, \22?0\22>" %pair, %twin %twin, %0 %zero, %2 %two) {
  %a = extractvalue %"class.std::pair<int, \22?0\22>" %pair, 1, 1
  %b = insertvalue { [2 x %twin] } poison, %twin %twin, 0, 1
  %c = extractvalue %"class.std::pair<int, \22?0\22>" %pair, 0, 0
  %d = extractvalue %0 %zero, 1, 1
  %e = extractvalue %2 %two, 1, 0
  %f = insertvalue %2 %two, i16 %e, 1, 0
  %g = insertvalue { [1 x %0], %1 } poison, %0 %zero, 0, 0
  %h = extractvalue { [1 x %0], %1 } %g, 0, 0
  %slot = alloca inalloca %twin
  %other = alloca inalloca %2, i32 3, align 32
  ret i32 %c
}
