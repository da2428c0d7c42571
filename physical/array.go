package physical

// ArraySlots returns the size of the largest array by which so many keys are indexed, in place of a hash table.
func ArraySlots[N int | float64](keys N) N {
	const small, forEachKey, most = 1 << 16, 16, 1 << 26
	return min(max(small, forEachKey*keys), most)
}
