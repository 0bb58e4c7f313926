-- Checks, set-ups and independent arithmetic that several suites share.
local anc = require "anc"

local support = {
  SKIP = {},
  RATE = 16000,
  -- The paper's room.
  SIZE = { 3, 4, 2 },
  SOURCE = { 1.5, 1, 1 },
  SPEAKER = { 1.5, 2.5, 1 },
  MIC = { 1.5, 3, 1 },
}

local function compare(actual, expected, tolerance, place)
  if type(expected) == "table" or type(expected) == "userdata" then
    if #actual ~= #expected then
      return ("%s has %d items, not %d"):format(place, #actual, #expected)
    end
    for index = 1, #expected do
      local problem = compare(actual[index], expected[index], tolerance, place .. "." .. index)
      if problem then
        return problem
      end
    end
    return nil
  end
  local numbers = type(actual) == "number" and type(expected) == "number"
  if actual == expected or (numbers and math.abs(actual - expected) <= tolerance) then
    return nil
  end
  return ("%s is %s, not %s"):format(place, actual, expected)
end

--- Compares values, or lists and buffers item by item.
function support.equal(actual, expected, tolerance)
  local problem = compare(actual, expected, tolerance or 0, "the value")
  if problem then
    error(problem, 2)
  end
end

--- The call must raise one of the library's errors, with `cause` (a pattern) in it.
function support.refused(cause, call, ...)
  local good, problem = pcall(call, ...)
  if good or not (tostring(problem):find "^anc: " and problem:find(cause)) then
    error(("wanted a refusal with %q, but got %s"):format(cause, good and "none" or problem), 2)
  end
end

local files = {}

--- A name for a file that is removed after the test.
function support.file(extension)
  local reserved = os.tmpname()
  table.insert(files, reserved)
  table.insert(files, reserved .. extension)
  return reserved .. extension
end

function support.remove_files()
  while #files > 0 do
    os.remove(table.remove(files))
  end
end

--- The path of a file in the corpus; without one, the test is skipped.
function support.corpus(name)
  local folder = os.getenv "ANC_CORPUS" or ""
  return folder == "" and error(support.SKIP) or folder .. "/" .. name
end

function support.list(count, item)
  local items = {}
  for index = 1, count do
    items[index] = item(index)
  end
  return items
end

--- White noise as a table, in values that a float holds exactly.
function support.white(frames, seed)
  math.randomseed(seed or 0)
  return support.list(frames, function()
    return math.random(-1024, 1024) / 8192
  end)
end

function support.convolve(response, samples)
  return support.list(#samples, function(n)
    local sum = 0
    for tap = 1, math.min(#response, n) do
      sum = sum + response[tap] * samples[n - tap + 1]
    end
    return sum
  end)
end

function support.add(first, second)
  return support.list(#first, function(n)
    return first[n] + second[n]
  end)
end

function support.power(samples)
  local sum = 0
  for _, sample in ipairs(samples) do
    sum = sum + sample * sample
  end
  return sum / #samples
end

function support.nmse(errors, disturbance)
  return 10 * math.log(support.power(errors) / support.power(disturbance), 10)
end

support.PRIMARY = { 0, 0, 0, 0, 0, 0.5, -0.25, 0.125 }
support.SECONDARY = { 0, 1, 0.25 }

function support.plant(options)
  return anc.Plant(support.PRIMARY, support.SECONDARY, support.RATE, options)
end

return support
