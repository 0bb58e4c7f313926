-- Sound files, resampling and test noises.
local core = require "anc.core"
local handle = require "anc.handle"

local sound = {}

local function format(object)
  return ("%d channels at %d Hz"):format(object.channels, object.rate)
end

local Reader = handle.class("reader", format)
local Writer = handle.class("writer", format)

--- Gives samples, rate.
function sound.read(path, options)
  local result = core.sound_read(path, options)
  return result.samples, result.rate
end

function sound.write(path, samples, rate, options)
  core.sound_write(path, samples, rate, options)
end

function sound.resample(samples, rate, new_rate)
  return core.resample(samples, rate, new_rate).samples
end

function sound.noise(kind, seconds, options)
  return core.noise(kind, seconds, options).samples
end

function sound.Reader(path, options)
  return handle.wrap(core.reader_create(path, options))
end

--- The next frames; fewer only at the end.
function Reader.methods:read(frames)
  if type(frames) ~= "number" then
    handle.fail("frames must be a whole number, not a %s", type(frames))
  end
  local block = handle.audio(frames, self.channels)
  return block:slice(1, core.read(self._box, block))
end

--- An iterator over the rest of the file.
function Reader.methods:blocks(frames)
  if type(frames) ~= "number" or frames < 1 then
    handle.fail "a block must have at least 1 frame"
  end
  return function()
    local block = self:read(frames)
    return #block > 0 and block or nil
  end
end

--- The file appears when the writer is closed. It takes the option `channels`, 1 by default.
function sound.Writer(path, rate, options)
  options = handle.options(options)
  local channels = options.channels or 1
  options.channels = nil
  return handle.wrap(core.writer_create(path, channels, rate, options))
end

function Writer.methods:write(samples)
  core.write(self._box, samples)
end

--- Ends without a file.
function Writer.methods:discard()
  core.close(self._box)
  rawset(self, "_ended", true)
end

function Writer.methods:close()
  if not self._ended then
    local finished, problem = pcall(core.writer_finish, self._box)
    self:discard()
    if not finished then
      error(problem, 0)
    end
  end
end

function Writer.__close(writer, problem)
  if problem == nil then
    writer:close()
  else
    writer:discard()
  end
end

return sound
