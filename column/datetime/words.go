package datetime

import (
	"strconv"
	"strings"
	"sync"
	"time"
)

var (
	monthNames = byWord([]string{
		1: "jan january", "feb february", "mar march", "apr april", "may", "jun june", "jul july",
		"aug august", "sep sept september", "oct october", "nov november", "dec december",
	})
	weekdayNames = wordSet("mon monday tue tues tuesday wed weds wednesday thu thur thurs thursday fri friday sat saturday sun sunday")
	// otherKeywords may, like the names above, have digits straight after them.
	otherKeywords = wordSet(`ad allballs am at bc d dow doy dst epoch h infinity isodow isoyear j jd julian m mm
		now on pm s t today tomorrow y yesterday`)
	//nolint:misspell // one is the zone of Tahiti
	zoneAbbreviations = wordSet(`acdt acsst acst act acwst adt aedt aesst aest aft akdt akst almst almt amst amt anast anat
		arst art ast awsst awst azost azot azst azt bdst bdt bnt bort bot bra brst brt bst btt cadt cast cct cdt cest cet
		cetdst chadt chast chut ckt clst clt cot cst cxt davt ddut easst east eat edt eest eet eetdst egst egt est fet fjst
		fjt fkst fkt fnst fnt galt gamt gest get gft gilt gmt gyt hkt hst ict idt iot irkst irkt irt ist jayt jst kdt kgst
		kgt kost krast krat kst lhdt lhst ligt lint lkt magst magt mart mawt mdt mest mesz met metdst mez mht mmt mpt msd
		msk mst must mut mvt myt ndt nft novst novt npt nst nut nzdt nzst nzt omsst omst pdt pet petst pett pgt pht pkst
		pkt pmdt pmst pont pst pwt pyst pyt ret sadt sast sct sgt taht tft tjt tkt tmt tot trut tvt uct ulast ulat ut utc
		uyst uyt uzst uzt vet vlast vlat volt vut wadt wakt wast wat wdt wet wetdst wft wgst wgt xjt yakst yakt yapt yekst
		yekt z zulu`)
)

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

func isKeyword(word string) bool {
	return otherKeywords[word] || weekdayNames[word] || monthNames[word] != 0
}

// foundZones spares a file read for each row that names a zone.
var foundZones sync.Map

// isZoneName accepts a POSIX zone such as UTC+3, and a name in the system's database.
func isZoneName(name string) bool {
	offset := skip(name, skip(name, 0, letters), "+-")
	if isDigit(at(name, offset)) && skip(name, offset, digits+letters+":") == len(name) {
		hours, err := strconv.Atoi(name[offset:skip(name, offset, digits)])
		return err == nil && hours < 7*24
	}
	key := strings.ToLower(name)
	if _, ok := foundZones.Load(key); ok {
		return true
	}
	capitalized := []byte(key)
	for i, c := range capitalized {
		if isLetter(c) && (i == 0 || !isLetter(key[i-1])) {
			capitalized[i] = c - 'a' + 'A'
		}
	}
	for _, spelling := range [...]string{strings.Clone(name), string(capitalized)} {
		if _, err := time.LoadLocation(spelling); err == nil && key != "local" {
			foundZones.Store(strings.Clone(key), nil)
			return true
		}
	}
	return false
}
