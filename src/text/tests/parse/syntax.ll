target datalayout = "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64"
target triple = "dxil-ms-dx"

module asm "nop"

%0 = type { i32 }
%outer = type { [2 x %"in ner"], %0 }
%"in ner" = type <{ i8, [2 x %outer]*, void (%outer)* }>
%hidden = type opaque

$own = comdat largest
$group = comdat any

@nested = internal constant %outer zeroinitializer, align 4
@0 = private unnamed_addr constant [3 x i8] c"a\22\00"
@own = weak_odr hidden thread_local(localexec) global { i1, half } { i1 true, half 0xH3C00 }, section "data", comdat
@"\01?shared" = external addrspace(3) externally_initialized global %hidden
@numbers = global <{ float, float, double, i128, i64 }> <{ float 0x7FF4000000000000, float -2.500000e-01, double 0x3FD5555555555555, i128 -18446744073709551617, i64 -9223372036854775808 }>, comdat($group)
@long = global { x86_fp80, fp128, {} } { x86_fp80 0xK3FFF8000000000000000, fp128 0xL00000000000000013FFF000000000000, {} zeroinitializer }
@early = global i8* getelementptr inbounds ([3 x i8], [3 x i8]* @0, i32 0, i32 1)
@sum = global i32 add nsw (i32 ptrtoint (i8** @early to i32), i32 4)
@choice = global i32 select (i1 icmp ult (i32 ptrtoint (i8** @early to i32), i32 9), i32 1, i32 2)
@address = global i8* blockaddress(@jumps, %there)

@other = alias i32* @sum
@cast = internal alias bitcast (i32* @sum to float*)

declare zeroext i8 @variadic(i32 signext, ...)

declare i32 @personality(...)

define internal fastcc float @compute(float, <2 x i32> %v, i32* noalias nocapture dereferenceable(4) %p) #0 align 16 gc "none" !note !2 {
  %2 = alloca i32, i32 2, align 4
  %slot = alloca inalloca float
  %3 = fadd nnan arcp float %0, 1.000000e+00, !note !2
  %4 = fcmp fast ult float %3, %0
  %5 = select i1 %4, <2 x i32> %v, <2 x i32> <i32 1, i32 undef>
  %6 = shufflevector <2 x i32> %5, <2 x i32> undef, <3 x i32> <i32 0, i32 1, i32 3>
  %7 = extractelement <3 x i32> %6, i64 1
  %8 = insertelement <2 x i32> zeroinitializer, i32 %7, i32 0
  %9 = load atomic volatile i32, i32* %p singlethread acquire, align 4
  store atomic i32 %9, i32* %2 release, align 4
  %10 = cmpxchg weak i32* %p, i32 %7, i32 0 acq_rel monotonic
  %11 = insertvalue { i32, i1 } %10, i1 false, 1
  %12 = extractvalue { i32, i1 } %11, 0, !note !2
  %13 = atomicrmw volatile umax i32* %p, i32 %12 seq_cst
  fence singlethread seq_cst
  %14 = tail call zeroext i8 (i32, ...) @variadic(i32 signext %13, float* %slot) #1
  switch i8 %14, label %18 [
    i8 -1, label %15
    i8 2, label %15
  ]

; <label>:15
  %16 = phi i32 [ 0, %1 ], [ 0, %1 ], [ %17, %15 ]
  %17 = lshr exact i32 %16, 1
  br i1 %4, label %15, label %18

; <label>:18
  ret float %3
}

define void @jumps(i8* %list, void (i32)* %callee) prefix i32 7 personality i32 (...)* @personality {
entry:
  %0 = va_arg i8* %list, i32
  invoke void %callee(i32 %0)
          to label %"a b" unwind label %pad

"a b":
  indirectbr i8* %list, [label %there]

there:
  unreachable

pad:
  %1 = landingpad { i8*, i32 }
          cleanup
          catch i8* null
  resume { i8*, i32 } %1
}

attributes #0 = { noinline nounwind alignstack=8 "a" "b"="c" }
attributes #1 = { readnone }

!named = !{!0, !2, !3}
!empty = !{}

!0 = distinct !{!0, !1, null, !"a\0A", i32* @sum}
!1 = !{!0}
!2 = !{}
!3 = !{!4, !5, !6, !7, !9, !10, !11, !12}
!4 = !GenericDINode(tag: DW_TAG_entry_point, header: "h", operands: {!2, null})
!5 = !DIEnumerator(name: "e", value: -3)
!6 = !DISubrange(count: -1, lowerBound: -2)
!7 = !DINamespace(name: "n", scope: null, file: !8, line: 3)
!8 = !DIFile(filename: "f", directory: "")
!9 = !DIImportedEntity(tag: DW_TAG_imported_module, scope: !8, entity: !7, line: 1)
!10 = !DITemplateValueParameter(name: "t", value: i32 4)
!11 = !DIDerivedType(tag: DW_TAG_member, baseType: null, flags: DIFlagPublic | DIFlagVector | 65536)
!12 = !DIExpression(DW_OP_deref, DW_OP_plus, 3)
