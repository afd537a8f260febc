<?php
// Makes the site and its user, and the picture that the scenario uploads.
define('WP_INSTALLING', true);
$_SERVER['HTTP_HOST'] = '127.0.0.1:{{port}}';

// Defined first, so that WordPress sends no mail.
function wp_new_blog_notification(): void {}

require 'site/wp-load.php';
require 'site/wp-admin/includes/upgrade.php';
wp_install('Harbour Notes', 'admin', 'admin@example.com', true, '', '{{secret}}');
update_option('show_avatars', 0);

$picture = imagecreatetruecolor(320, 200);
imagefill($picture, 0, 0, imagecolorallocate($picture, 30, 90, 160));
imagepng($picture, '{{files}}/harbour.png');
