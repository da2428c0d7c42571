package arith

import "golang.org/x/sys/cpu"

var fast = func() routines {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		return routines{}
	}
	return routines{expAVX2, lnAVX2, log10AVX2, powerAVX2, sinAVX2, cosAVX2, atanAVX2}
}()
