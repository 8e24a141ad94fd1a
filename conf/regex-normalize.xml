<?xml version="1.0"?>
<!--
  How to rewrite URLs, in the format of Nutch's regex-normalize.xml.

  The rules apply in order, before the filter. Each replaces every match of a
  Java regular expression; $1 in the substitution is the first group. This is
  XML, so write & as &amp; and < as &lt;.

  Fragments, default ports and dot segments are gone already, and so are the
  session ids of traps.session_params. To use an example, take it out of its comment.
-->
<regex-normalize>

  <!-- Treat /docs/index.html as /docs/.
  <regex>
    <pattern>^([^?]*/)index\.html?(\?|$)</pattern>
    <substitution>$1$2</substitution>
  </regex>
  -->

  <!-- Drop utm_ tracking parameters, then a ? or & that is left at the end.
  <regex>
    <pattern>(?&lt;=[?&amp;])utm_\w+=[^&amp;]*&amp;?</pattern>
    <substitution></substitution>
  </regex>
  <regex>
    <pattern>[?&amp;]$</pattern>
    <substitution></substitution>
  </regex>
  -->

  <!-- Crawl a site under one name only.
  <regex>
    <pattern>^https?://(?:www\.)?example\.com/</pattern>
    <substitution>https://example.com/</substitution>
  </regex>
  -->

</regex-normalize>
