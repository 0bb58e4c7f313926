-- Quiet zones: control over a sphere, and what it does around that.
local acoustics = require "anc.acoustics"
local control = require "anc.control"
local core = require "anc.core"
local handle = require "anc.handle"
local noises = require "anc.noises"

local zones = {}

local methods = {}
local QuietZone = { __index = methods }

function QuietZone.__tostring(zone)
  return ("<anc quiet zone of %g cm, %d points>"):format(100 * zone.radius, zone.plants[1].mics)
end

local function copied(places)
  if not handle.is_array(places) then
    return places
  end
  local copy = {}
  for index = 1, #places do
    copy[index] = copied(places[index])
  end
  return copy
end

--- `rooms` is one room or a list. Beside the options of a room's plant, it takes `radius`, `count`,
-- `seed` and `points`.
function zones.QuietZone(rooms, sources, speakers, centre, options)
  options = handle.options(options)
  local zone = { plants = {} }
  zone.rooms = type(rooms) == "table" and rooms[1] and rooms or { rooms or false }
  zone.radius = handle.taken(options, "radius", 0.05)
  local count, seed = handle.taken(options, "count", 100), handle.taken(options, "seed")
  local drawn = acoustics.sphere(centre, zone.radius, count, { seed = seed })
  zone.points = handle.taken(options, "points", drawn)
  for index, room in ipairs(zone.rooms) do
    local plant = core.room_plant(handle.box(room), sources, speakers, zone.points, options)
    zone.plants[index] = handle.wrap(plant)
  end
  zone.sources, zone.speakers, zone.centre = copied(sources), copied(speakers), copied(centre)
  zone._options = options
  return setmetatable(zone, QuietZone)
end

local function checked(zone)
  if getmetatable(zone) ~= QuietZone then
    handle.fail "call a quiet zone's methods on it, with a colon"
  end
  return zone
end

function methods:design(noise, options)
  return control.design(checked(self).plants, noise, options)
end

--- `run` is a controller, a copy of which is simulated on its own plant, or its simulation.
local function field_of(zone, run, noise, options)
  if handle.is_object(run) and core.kind(run._box) == "controller" then
    run = control.simulate(run.plant, run:copy(), noise, { lookahead = run.lookahead })
  elseif type(run) ~= "table" or not run.output then
    handle.fail "give a controller, or its run from simulate"
  end
  local room = handle.taken(options, "room", checked(zone).rooms[1])
  if not handle.is_object(room) then
    handle.fail "a room is needed here"
  elseif room.rate ~= run.rate then
    handle.fail("the room is at %s Hz, but the output at %s Hz", room.rate, run.rate)
  end
  noise = noises.conform(zone.plants[1]._box, noise)
  local box, sources, speakers = handle.box(room), zone.sources, zone.speakers
  return core.field_create(box, sources, speakers, noise, run.output, zone._options), run.lookahead
end

local ZoneScore = {}

function ZoneScore.__tostring(scores)
  return ("<anc zone score: NMSE %.2f dB, look-ahead %d>"):format(scores.mean, scores.lookahead)
end

--- Gives {radii, nmse, mean, lookahead}. It also takes the option `room`, as does the next.
function methods:score(run, noise, options)
  options = handle.options(options)
  local field, lookahead = field_of(self, run, noise, options)
  local scores = core.field_by_radius(field, self.centre, self.radius, options)
  scores.lookahead = lookahead
  return setmetatable(scores, ZoneScore)
end

function methods:nmse_at(points, run, noise, options)
  options = handle.options(options)
  return core.field_at(field_of(self, run, noise, options), points, options).nmse
end

return zones
