-- Rooms, plants and streams.
local anc = require "anc"
local support = require "support"

local equal = support.equal
local SIZE, SOURCE, SPEAKER, MIC = support.SIZE, support.SOURCE, support.SPEAKER, support.MIC
local tests = {}

tests["free-field sound falls with distance and arrives on time"] = function()
  local distance = 100 * 343 / 16000
  local room = anc.Room({ 9, 9, 9 }, { absorption = 1, high_pass = false })
  local expected = support.list(256, function(tap)
    return tap == 101 and 1 / (4 * math.pi * distance) or 0
  end)
  equal(room:rir({ 1, 1, 1 }, { 1 + distance, 1, 1 }, { taps = 256 }), { expected }, 1e-6)
end

tests["a room's t60 follows Sabine"] = function()
  local room = anc.Room(SIZE, { absorption = { 0.4, 0.4, 0.4, 0.4, 0.4, 0.4 }, rate = 8000 })
  equal(room.t60, 24 * math.log(10) * 24 / (343 * 52 * 0.4), 1e-9)
  equal({ room.size, room.rate }, { SIZE, 8000 })
end

tests["a plant holds the response between each pair of points"] = function()
  local room, mics, taps = anc.Room(SIZE), { MIC, { 1, 3, 1 }, { 2, 3, 1 } }, { taps = 300 }
  local plant = room:plant(SOURCE, { SPEAKER, { 1, 2, 1 } }, mics, { taps = 300, feedback = true })
  equal({ plant.references, plant.speakers, plant.mics }, { 1, 2, 3 })
  equal(plant.primary[1], room:rir(SOURCE, mics, taps))
  equal(plant.secondary[2], room:rir({ 1, 2, 1 }, mics, taps))
  equal(plant.feedback[1], room:rir(SPEAKER, SOURCE, taps))
end

tests["a single path may have one axis"] = function()
  for _, path in ipairs { { 0, 0.5 }, anc.buffer { 0, 0.5 }, { { { 0, 0.5 } } } } do
    local plant, expected = anc.Plant(path, path, 8000, { feedback = path }), { { { 0, 0.5 } } }
    equal({ plant.primary, plant.secondary, plant.feedback }, { expected, expected, expected })
  end
end

tests["a rig has no primary paths and is limited to full scale"] = function()
  local rig = anc.Plant(nil, { 0, 1 }, 48000, { references = 2 })
  equal({ rig.primary == nil, rig.references, rig.limit }, { true, 2, 1 })
end

tests["a stream convolves, with the delay"] = function()
  local noise, output = support.white(200), support.white(200, 1)
  local disturbance = support.convolve(support.PRIMARY, noise)
  local control = support.convolve({ 0, 0, table.unpack(support.SECONDARY) }, output)
  local stream = support.plant({ delay = 2 }):stream()
  equal(stream:process(noise, output), support.add(disturbance, control), 1e-6)
  stream:reset()
  equal(stream:process(nil, output), control, 1e-6)
  equal(anc.Stream(stream.plant):process(noise), disturbance, 1e-6)
end

tests["the reference hears the loudspeaker through the feedback path"] = function()
  local stream = support.plant({ feedback = { { { 0, 0, 0.5 } } } }):stream()
  stream:process(nil, { 1, 2 })
  equal(stream.block, 2)
  equal(stream:reference { 10, 20 }, { 10.5, 21 }, 1e-6)
end

tests["points on a sphere's surface are at its radius"] = function()
  local points = anc.sphere({ 1, 2, 3 }, 0.5, 20, { surface = true, seed = 3 })
  equal(#points, 20)
  for _, point in ipairs(points) do
    equal((point[1] - 1) ^ 2 + (point[2] - 2) ^ 2 + (point[3] - 3) ^ 2, 0.25, 1e-12)
  end
end

return tests
