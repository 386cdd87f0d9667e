target datalayout = "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64"
target triple = "dxil-ms-dx"

module asm "one"
module asm "t\22wo"

%0 = type <{ i8, %list* }>
%list = type { %list*, %hidden*, {}, <{}> }
%hidden = type opaque

$group = comdat largest

$own = comdat any

@0 = private unnamed_addr constant [4 x i8] c"a\0A\22\00", section "data", comdat($group), align 4
@own = weak_odr hidden thread_local(initialexec) addrspace(3) externally_initialized global %0 <{ i8 -1, %list* null }>, comdat
@"two words" = extern_weak dllimport global i128
@wide = global { i128, i65, x86_fp80, fp128, ppc_fp128, half, double, double, float, float } { i128 -170141183460469231731687303715884105728, i65 5, x86_fp80 0xK3FFF8000000000000001, fp128 0xL00000000000000013FFF000000000000, ppc_fp128 0xM3FF00000000000000000000000000000, half 0xH3C00, double 4.940656e-324, double 1.000000e+300, float 0x7FF4000000000000, float 0x36A0000000000000 }
@lanes = thread_local global <2 x i1> <i1 true, i1 false>
@sum = global i32 add nuw nsw (i32 ptrtoint (i8* getelementptr inbounds ([4 x i8], [4 x i8]* @0, i32 0, i32 1) to i32), i32 3)
@choice = global i32 select (i1 icmp ult (i32 ptrtoint (i32* @sum to i32), i32 9), i32 1, i32 2)
@place = global i8* blockaddress(@everything, %far)

@other = internal alias i32* @sum
@cast = alias bitcast (i32* @sum to float*)

; Function Attrs: nounwind alignstack(8)
declare fastcc zeroext i8 @varied(i32 signext, i8* nocapture dereferenceable(4) align 8, ...) unnamed_addr #0

declare i32 @unwinder(...)

define internal intel_ocl_bicc i32 @everything(i32, float %x, i32* %p, <2 x i32*> %ps, i8* %list) #1 section "code" align 16 prefix i32 1 prologue i8 2 personality i32 (...)* @unwinder !note !0 {
  %2 = alloca inalloca i32, i64 1, align 8
  %3 = load atomic volatile i32, i32* %p singlethread acquire, align 4, !note !0
  store atomic i32 %3, i32* %2 seq_cst, align 4
  %4 = cmpxchg weak volatile i32* %p, i32 0, i32 1 singlethread acq_rel monotonic
  %5 = atomicrmw volatile nand i32* %p, i32 1 release
  fence singlethread seq_cst
  %6 = fadd nnan ninf nsz arcp float %x, 1.500000e+00
  %7 = fcmp nnan ult float %6, %x
  %8 = lshr exact i32 %0, 1
  %9 = insertvalue { i32, i1 } %4, i1 %7, 1
  %10 = getelementptr i32, <2 x i32*> %ps, <2 x i32> <i32 1, i32 2>
  %11 = shufflevector <2 x i32*> %10, <2 x i32*> undef, <2 x i32> zeroinitializer
  %12 = va_arg i8* %list, float
  %13 = tail call fastcc zeroext i8 (i32, i8*, ...) @varied(i32 signext 1, i8* null, float %12) #2
  %14 = invoke fastcc i8 (i32, i8*, ...) @varied(i32 1, i8* null) #2
          to label %"a block with a name that runs past the comment column" unwind label %pad

"a block with a name that runs past the comment column": ; preds = %1
  indirectbr i8* %list, [label %far, label %far]

far:                                              ; preds = %far, %"a block with a name that runs past the comment column", %"a block with a name that runs past the comment column"
  switch i32 %0, label %far [
  ]
                                                  ; No predecessors!
  unreachable

pad:                                              ; preds = %1
  %16 = landingpad { i8*, i32 }
          cleanup
          catch i8* null
          filter [1 x i8*] zeroinitializer
  resume { i8*, i32 } %16
}

attributes #0 = { nounwind alignstack=8 "alone" "key"="value" }
attributes #1 = { "only"="strings" }
attributes #2 = { cold }

!\31st\20name = !{!0, !1, !2, !3, !4, !5, !6, !7, !8, !9, !10, !11, !12}
!empty = !{}

!0 = distinct !{!0, null, !"s", i32* @sum}
!1 = !GenericDINode(tag: DW_TAG_label, header: "h", operands: {!0, null})
!2 = !DIExpression(DW_OP_deref, DW_OP_plus, 6, DW_OP_bit_piece, 0, 8)
!3 = !DIExpression(157, 1, 2, 6)
!4 = !DISubrange(count: -1, lowerBound: -3)
!5 = !DIEnumerator(name: "e", value: -7)
!6 = !DIBasicType(tag: DW_TAG_unspecified_type, name: "n", encoding: 200)
!7 = !DISubroutineType(flags: DIFlagPublic | DIFlagVector | 65536, types: null)
!8 = !DIObjCProperty(name: "p", line: 2, attributes: 3, type: !6)
!9 = !DIImportedEntity(tag: DW_TAG_imported_module, name: "i", scope: !10, entity: !10, line: 4)
!10 = !DIModule(scope: null, name: "m", configMacros: "-D", includePath: "inc", isysroot: "root")
!11 = !DITemplateValueParameter(tag: DW_TAG_GNU_template_template_param, name: "t", value: !"v")
!12 = !DILocalVariable(tag: DW_TAG_arg_variable, name: "a", arg: 0, scope: !10)

