package lan

import (
	"fmt"
	"testing"
	"time"
)

func TestSnapshotsLeaveRoomOnTheDisk(t *testing.T) {
	now := time.Now()
	snapshots := []Entry{{Key: "a", Stamp: now.UnixMilli() - 2, Size: 40}, {Key: "c", Stamp: now.UnixMilli(), Size: 40}, {Key: "b", Stamp: now.UnixMilli() - 1, Size: 40}}
	for room, want := range map[int64]string{120: "map[]", 100: "map[a:true]", 10: "map[a:true b:true]"} {
		if got := fmt.Sprint(expired(snapshots, now, time.Hour, room)); got != want {
			t.Errorf("with room for %d, %s go, want %s", room, got, want)
		}
	}
}
