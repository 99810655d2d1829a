# Writes a line with the file of each Minitest test that ran to CADRE_TEST_REPORT.
# It is loaded before the project has chosen its gems, so it requires nothing and waits for Minitest to be defined.
module CadreMinitest
  REPORT = ENV.fetch("CADRE_TEST_REPORT")

  # An inherited test belongs to the file of the class that inherits it.
  def self.file_of(test_class, name)
    test = test_class.instance_method(name)
    place = Object.const_source_location(test_class.name.to_s) if test.owner != test_class
    (place || test.source_location).to_a.first
  rescue NameError
    test&.source_location.to_a.first
  end

  def run
    super.tap do
      file = CadreMinitest.file_of(self.class, name)
      File.write(REPORT, "#{File.expand_path(file)}\n", mode: "a") if file && !skipped?
    end
  end
end

waiting = TracePoint.new(:end) do |point|
  if Module.instance_method(:name).bind(point.self).call == "Minitest::Test"
    waiting.disable
    File.write(CadreMinitest::REPORT, "", mode: "a")
    point.self.prepend(CadreMinitest)
  end
end
waiting.enable
