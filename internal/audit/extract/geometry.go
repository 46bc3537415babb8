package extract

import "encoding/binary"

// The shapes of well-known binary (WKB), the format of Parquet's geometry columns.
const (
	wkbPoint = 1 + iota
	wkbLineString
	wkbPolygon
	wkbLastCollection = 7
)

const (
	// A shape's code adds 1000 for a Z coordinate, 2000 for M, and 3000 for both.
	wkbDimensionStep = 1000
	// PostGIS sets these bits instead, and another if the id of a reference system follows.
	wkbHasZ, wkbHasM, wkbHasSystem = 1 << 31, 1 << 30, 1 << 29

	coordinateSize   = 8
	maxGeometryDepth = 32
)

// isGeometry reports whether all of data is one shape in WKB, which holds nothing but coordinates.
func isGeometry(data []byte) bool {
	g := geometryReader{rest: data}
	g.shape(0)
	return !g.failed && len(g.rest) == 0
}

type geometryReader struct {
	rest   []byte
	order  binary.ByteOrder
	failed bool
}

func (g *geometryReader) take(size uint64) []byte {
	if g.failed = g.failed || size > uint64(len(g.rest)); g.failed {
		return nil
	}
	taken := g.rest[:size]
	g.rest = g.rest[size:]
	return taken
}

func (g *geometryReader) number() uint64 {
	if taken := g.take(4); taken != nil {
		return uint64(g.order.Uint32(taken))
	}
	return 0
}

func (g *geometryReader) shape(depth int) {
	order := g.take(1)
	if order == nil || order[0] > 1 || depth == maxGeometryDepth {
		g.failed = true
		return
	}
	g.order = [...]binary.ByteOrder{binary.BigEndian, binary.LittleEndian}[order[0]]
	code := g.number()
	if code&wkbHasSystem != 0 {
		g.number()
	}
	plain := code &^ (wkbHasZ | wkbHasM | wkbHasSystem)
	shape, extra := plain%wkbDimensionStep, plain/wkbDimensionStep
	pointSize := coordinateSize * (2 + (extra+1)/2 + code/wkbHasZ + code/wkbHasM%2)
	switch {
	case extra > 3 || shape == 0 || shape > wkbLastCollection:
		g.failed = true
	case shape == wkbPoint:
		g.take(pointSize)
	case shape == wkbLineString:
		g.take(g.number() * pointSize)
	default:
		for parts := g.number(); parts > 0 && !g.failed; parts-- {
			if shape == wkbPolygon {
				g.take(g.number() * pointSize)
			} else {
				g.shape(depth + 1)
			}
		}
	}
}
