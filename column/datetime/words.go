package datetime

import "strings"

//nolint:misspell // one is the zone of Tahiti
var (
	monthNames = byWord(map[int64]string{
		1: "jan january", 2: "feb february", 3: "mar march", 4: "apr april", 5: "may", 6: "jun june", 7: "jul july",
		8: "aug august", 9: "sep sept september", 10: "oct october", 11: "nov november", 12: "dec december",
	})
	weekdayNames = wordSet("mon monday tue tues tuesday wed weds wednesday thu thur thurs thursday fri friday sat saturday sun sunday")
	// otherKeywords may, like the names above, have digits straight after them.
	otherKeywords = wordSet(`ad allballs am at bc d dow doy dst epoch h infinity isodow isoyear j jd julian m mm
		now on pm s t today tomorrow y yesterday`)
	zoneAbbreviations = byWord(map[int64]string{ // minutes east of UTC
		-660: "nut",
		-600: "ckt hst taht",
		-570: "mart",
		-540: "akst gamt",
		-480: "akdt pst",
		-420: "mst pdt",
		-360: "cst galt mdt",
		-300: "act cdt cot easst east est pet",
		-240: "amt ast bot edt gyt vet",
		-210: "nft nst",
		-180: "adt arst art bra brt clst clt fkst fkt gft pmst pyst pyt uyt wgt",
		-150: "ndt",
		-120: "brst fnt pmdt uyst wgst",
		-60:  "azot egt fnst",
		0:    "azost egst gmt uct ut utc wet z zulu",
		60:   "bst cet met mez wat wetdst",
		120:  "bdst cest cetdst eet ist mest mesz metdst sast",
		180:  "eat eest eetdst fet idt msk volt",
		210:  "irt",
		240:  "amst azst azt gest get msd mut ret sct",
		270:  "aft",
		300:  "mawt must mvt pkt tft tjt tmt uzt yekt",
		330:  "lkt",
		345:  "npt",
		360:  "almt bdt btt iot kgst kgt omsst omst pkst uzst xjt yekst",
		390:  "mmt",
		420:  "almst cxt davt ict krast krat novst novt wast",
		480:  "awst bnt bort cct hkt irkst irkt myt pht sgt ulat wadt",
		525:  "acwst",
		540:  "awsst jayt jst kst pwt ulast wdt yakst yakt",
		570:  "acst cast",
		600:  "aest chut ddut kdt ligt mpt pgt trut vlast vlat yapt",
		630:  "acdt acsst cadt lhst sadt",
		660:  "aedt aesst kost lhdt magst magt pont vut",
		720:  "anast anat fjt gilt mht nzst nzt petst pett tvt wakt wft",
		765:  "chast",
		780:  "fjst nzdt tkt tot",
		825:  "chadt",
		840:  "lint",
	})
)

func isKeyword(word string) bool {
	return otherKeywords[word] || weekdayNames[word] || monthNames[word] != 0
}

// byWord maps each word of each line to the line's key.
func byWord[K comparable](lines map[K]string) map[string]K {
	keys := map[string]K{}
	for key, line := range lines {
		for word := range strings.FieldsSeq(line) {
			keys[word] = key
		}
	}
	return keys
}

func wordSet(words string) map[string]bool { return byWord(map[bool]string{true: words}) }
