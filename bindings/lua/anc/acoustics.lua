-- Rooms, plants and their streams.
local core = require "anc.core"
local handle = require "anc.handle"

local acoustics = {}

local Room = handle.class("room", function(room)
  local size = room.size
  local sides = ("%g x %g x %g m"):format(size[1], size[2], size[3])
  return ("%s, t60 %.3g s, %d Hz"):format(sides, room.t60, room.rate)
end)

local Plant = handle.class("plant", function(plant)
  return ("%d x %d x %d at %d Hz"):format(plant.references, plant.speakers, plant.mics, plant.rate)
end)

local Stream = handle.class("stream", function(stream)
  return tostring(stream.plant)
end)

function acoustics.Room(size, options)
  return handle.wrap(core.room_create(size, options))
end

--- Gives a buffer (mics, taps).
function Room.methods:rir(source, mics, options)
  return core.room_rir(self._box, source, mics, options).responses
end

function Room.methods:plant(sources, speakers, mics, options)
  return handle.wrap(core.room_plant(self._box, sources, speakers, mics, options))
end

function acoustics.sphere(centre, radius, count, options)
  return core.sphere(centre, radius, count, options).points
end

function acoustics.Plant(primary, secondary, rate, options)
  options = handle.options(options)
  if handle.is_array(options.feedback) and type(options.feedback[1]) == "number" then
    options.feedback = { { options.feedback } }
  end
  return handle.wrap(core.plant_create(primary, secondary, rate, options))
end

for which, paths in ipairs {
  { "primary", "references", "mics" },
  { "secondary", "speakers", "mics" },
  { "feedback", "speakers", "references" },
} do
  local name, from, to = table.unpack(paths)
  Plant.getters[name] = function(plant)
    local taps = plant.taps[name]
    if taps > 0 then
      local values = core.buffer(plant[from], plant[to], taps)
      core.paths(plant._box, which - 1, values)
      return values
    end
  end
end

function acoustics.Stream(plant)
  return handle.wrap(core.stream_create(handle.box(plant)))
end

Plant.methods.stream = acoustics.Stream

function Plant.methods:decimated(factor)
  return handle.wrap(core.plant_decimate(self._box, factor))
end

--- The getter of the plant within a stream or a controller.
function acoustics.plant_of(object)
  return handle.wrap(core.plant_of(object._box))
end

--- A getter for one of that plant's channel counts.
function acoustics.channels(name)
  return handle.cached(name, function(object)
    return acoustics.plant_of(object)[name]
  end)
end

Stream.getters.plant = acoustics.plant_of
Stream.getters.references = acoustics.channels "references"
Stream.getters.mics = acoustics.channels "mics"

--- What the references hear over the next frames, at most `block`. It does not move on.
function Stream.methods:reference(noise, into)
  into = into or handle.audio_like(noise, self.references)
  core.stream_reference(self._box, noise, into)
  return into
end

--- Plays the noise and the output, either of which may be nil, and gives the error.
function Stream.methods:process(noise, output, into)
  into = into or handle.audio_like(noise or output, self.mics)
  core.stream_process(self._box, noise, output, into)
  return into
end

function Stream.methods:reset()
  core.stream_reset(self._box)
end

return acoustics
