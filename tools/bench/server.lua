-- For wrk: posts the first file, and expects the second. The last line of output is what server.py reads.
local threads = {}
wrong = 0

local function contents(path)
   return assert(io.open(path, "rb")):read("*a")
end

function setup(thread)
   table.insert(threads, thread)
end

function init(paths)
   wrk.method, wrk.body, expected = "POST", contents(paths[1]), contents(paths[2])
end

function response(status, _, body)
   if status ~= 200 or body ~= expected then wrong = wrong + 1 end
end

function done(summary, latency)
   local errors = summary.errors
   local bad = errors.connect + errors.read + errors.write + errors.timeout
   for _, thread in ipairs(threads) do bad = bad + thread:get("wrong") end
   print(summary.requests, summary.duration, latency:percentile(50), latency:percentile(99), bad)
end
